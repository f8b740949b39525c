<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2">
  <model id="gene" name="A gene that is transcribed in bursts" timeUnits="hr" substanceUnits="item"
    extentUnits="item" volumeUnits="litre">
    <listOfUnitDefinitions>
      <unitDefinition id="hr">
        <listOfUnits>
          <unit kind="second" exponent="1" scale="0" multiplier="3600"/>
        </listOfUnits>
      </unitDefinition>
      <unitDefinition id="per_hr">
        <listOfUnits>
          <unit kind="second" exponent="-1" scale="0" multiplier="3600"/>
        </listOfUnits>
      </unitDefinition>
    </listOfUnitDefinitions>
    <listOfCompartments>
      <compartment id="cell" size="1e-15" spatialDimensions="3" constant="true"/>
    </listOfCompartments>
    <listOfSpecies>
      <species id="gene_off" name="silent gene" compartment="cell" initialAmount="1"
        hasOnlySubstanceUnits="true" boundaryCondition="false" constant="false"/>
      <species id="gene_on" name="active gene" compartment="cell" initialAmount="0"
        hasOnlySubstanceUnits="true" boundaryCondition="false" constant="false"/>
      <species id="mRNA" name="transcripts" compartment="cell" initialAmount="0"
        hasOnlySubstanceUnits="true" boundaryCondition="false" constant="false"/>
      <species id="protein" name="protein" compartment="cell" initialAmount="0"
        hasOnlySubstanceUnits="true" boundaryCondition="false" constant="false"/>
    </listOfSpecies>
    <listOfParameters>
      <parameter id="k_on" name="activation" value="0.5" units="per_hr" constant="true"/>
      <parameter id="k_off" name="silencing" value="2" units="per_hr" constant="true"/>
      <parameter id="k_m" name="transcription" value="40" units="per_hr" constant="true"/>
      <parameter id="d_m" name="decay of mRNA" value="2" units="per_hr" constant="true"/>
      <parameter id="k_p" name="translation" value="5" units="per_hr" constant="true"/>
      <parameter id="d_p" name="decay of protein" value="0.2" units="per_hr" constant="true"/>
    </listOfParameters>
    <listOfReactions>
      <reaction id="activation" reversible="false">
        <listOfReactants>
          <speciesReference species="gene_off" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="gene_on" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply><times/><ci>k_on</ci><ci>gene_off</ci></apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="silencing" reversible="false">
        <listOfReactants>
          <speciesReference species="gene_on" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="gene_off" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply><times/><ci>k_off</ci><ci>gene_on</ci></apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="transcription" reversible="false">
        <listOfProducts>
          <speciesReference species="mRNA" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <listOfModifiers>
          <modifierSpeciesReference species="gene_on"/>
        </listOfModifiers>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply><times/><ci>k_m</ci><ci>gene_on</ci></apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="mRNA_decay" reversible="false">
        <listOfReactants>
          <speciesReference species="mRNA" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply><times/><ci>d_m</ci><ci>mRNA</ci></apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="translation" reversible="false">
        <listOfProducts>
          <speciesReference species="protein" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <listOfModifiers>
          <modifierSpeciesReference species="mRNA"/>
        </listOfModifiers>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply><times/><ci>k_p</ci><ci>mRNA</ci></apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="protein_decay" reversible="false">
        <listOfReactants>
          <speciesReference species="protein" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply><times/><ci>d_p</ci><ci>protein</ci></apply>
          </math>
        </kineticLaw>
      </reaction>
    </listOfReactions>
  </model>
</sbml>
